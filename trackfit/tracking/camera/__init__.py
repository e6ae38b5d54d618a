"""The motion of the camera, from the layers of the scenery."""
