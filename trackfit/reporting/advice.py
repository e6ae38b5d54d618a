"""A result's next step in words, with a command to paste."""

import shlex
from dataclasses import replace
from itertools import pairwise

from trackfit.fitting.result import Advice, Body
from trackfit.physics.restoring import component_of

_WITHOUT_A_COMMAND = "trackfit fit tracks.csv"


def next_command(advice: Advice, command: str | None) -> str:
    """`command` is the one that made the result, with its inputs first. The new one does not replace that result."""
    if not (advice.options or advice.picks):
        return ""
    try:
        words = shlex.split(command or _WITHOUT_A_COMMAND)
    except ValueError:
        return ""
    starts = [place for place, word in enumerate(words) if word.startswith("--") or word == "-o"]
    call, is_video = words[: starts[0] if starts else None], words[1:2] == ["run"]
    if not is_video and (advice.picks or "overlay" in advice.options):
        return ""
    if advice.picks:
        return shlex.join(["trackfit", "pick", *call[2:3]])
    dropped = {"-o", *(f"--{name}" for name in advice.options)}
    kept = [
        word
        for start, end in pairwise([*starts, len(words)])
        if words[start] not in dropped
        for word in words[start:end]
    ]
    added = [
        word for name, value in advice.options.items() if value is not None for word in (f"--{name}", value) if word
    ]
    return shlex.join([*call, *kept, *added, *["-o", "retry"] * is_video])


def seen_sentences(body: Body) -> list[str]:
    """What was seen, and the law of a part that is explained."""
    if not (advice := body.advice):
        return []
    if not (part := advice.part):
        return [advice.seen]
    own = replace(body, verdict="good", terms=part.terms, events=(), quantities=part.quantities)
    law = [" ".join(component_of(term.kind).sentences(term, own)) for term in part.terms]
    return [advice.seen, f"From {part.start:.2f} s to {part.end:.2f} s its law is {part.law}.", *law]
