import pytest

from tests.video.files import number_in, picture, write
from trackfit.errors import InputError, UsageError
from trackfit.video import Video, write_animation


@pytest.mark.parametrize("name", ["out.mp4", "out.gif"])
def test_an_animation_holds_its_pictures_and_may_be_replaced(tmp_path, name):
    for count in (3, 10):
        write_animation(tmp_path / name, (picture(number)[:-1, :-1] for number in range(count)), 20)
    video = Video(tmp_path / name)
    assert [number_in(frame) for frame in video.frames()] == list(range(10))
    assert video.fps == pytest.approx(20)


def test_another_video_is_never_replaced(tmp_path):
    path = write(tmp_path / "mine.mp4")
    before = path.read_bytes()
    with pytest.raises((InputError, UsageError), match=r"mine\.mp4"):
        write_animation(path, [picture(0)], 20)
    assert path.read_bytes() == before
