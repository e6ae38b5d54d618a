"""Pictures as bytes, and as addresses that hold their own content."""

import base64
import io

from PIL import Image


def encoded(image: Image.Image, kind: str, **options: object) -> bytes:
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def data_url(content: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def photograph_url(image: Image.Image) -> str:
    return data_url(encoded(image, "jpeg", quality=85, subsampling=0), "jpeg")
