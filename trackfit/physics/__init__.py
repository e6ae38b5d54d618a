"""Force terms, events, integrators, simulation and kinematics."""
