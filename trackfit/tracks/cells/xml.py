"""Parse XML that may come from anyone."""

from typing import TYPE_CHECKING

from trackfit.errors import InputError
from trackfit.tracks.limits import MOST_TAGS, check_count

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element


def parse_xml(text: bytes) -> Element:
    """The root element. `text` is UTF-8, whatever its declaration says."""
    from defusedxml import DefusedXmlException, ElementTree

    check_count(text.count(b"<"), MOST_TAGS, "XML tags")
    try:
        return ElementTree.fromstring(text.decode().lstrip(), forbid_dtd=True)
    except ElementTree.ParseError as error:
        raise InputError(f"the XML is broken or cut off ({error}). Save it again from its program.") from None
    except DefusedXmlException:
        raise InputError("it is HTML, or XML with a DOCTYPE. Export the positions as CSV.") from None
