"""Frames come by exact number, with their own times, as a player shows them."""

import socket
import sys
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

from tests.video.files import HEIGHT, WIDTH, number_in, picture, restamp, write, write_pictures
from trackfit.errors import InputError
from trackfit.video import Video, reader

KINDS = {
    "h264.mp4": ("libx264", "yuv420p"),
    "h264.mkv": ("libx264", "yuv444p"),
    "h264.avi": ("libx264", "yuv420p"),
    "h264.ts": ("libx264", "yuv420p"),
    "hevc10.mov": ("libx265", "yuv420p10le"),
    "vp9.webm": ("libvpx-vp9", "yuv420p"),
    "av1.mp4": ("libsvtav1", "yuv420p"),
    "mjpeg.avi": ("mjpeg", "yuvj420p"),
    "lossless.mkv": ("ffv1", "bgr0"),
    "palette.gif": ("gif", "rgb8"),
}


def numbers(frames):
    pairs = [(frame.number, number_in(frame)) for frame in frames]
    assert all(said == shown for said, shown in pairs), pairs
    return [said for said, _ in pairs]


@pytest.mark.parametrize("name", KINDS)
def test_every_kind_of_file_is_frame_exact(tmp_path, name):
    video = Video(write(tmp_path / name, *KINDS[name]))
    assert (len(video), video.width, video.height, video.is_cut_off) == (40, WIDTH, HEIGHT, False)
    assert video.times - video.times[0] == pytest.approx(np.arange(40) * 0.04)
    assert numbers(video.frames()) == list(range(40))
    assert numbers(video.frames(23, 26)) == [23, 24, 25, 26]
    assert numbers(video.frames_backwards(30, 9)) == list(range(30, 8, -1))
    assert video.picture(13)[8, 8] == pytest.approx(picture(13)[8, 8], abs=35 if name.endswith("gif") else 6)
    assert len(numbers(video.glances(0, 39, 5))) >= 7
    assert not video.notes or name.endswith("gif")


def test_every_frame_is_reached_under_intra_refresh(tmp_path):
    video = Video(write(tmp_path / "refresh.mp4", options={"intra-refresh": "1"}))
    assert numbers(map(video.frame, range(40))) == list(range(40))
    assert numbers(video.frames_backwards(39)) == list(range(39, -1, -1))
    assert not video.notes


def test_a_repeated_timestamp_costs_one_frame(tmp_path):
    stamps = np.cumsum(np.random.default_rng(0).choice([16, 33, 120], 40))
    stamps[20] = stamps[19]
    video = Video(restamp(write(tmp_path / "even.webm", "libvpx"), tmp_path / "twice.webm", stamps.tolist()))
    assert numbers(video.frames()) == [*range(20), *range(21, 40)]
    assert [frame.time for frame in video.frames()] == pytest.approx(np.delete(stamps, 20) / 1000)
    assert number_in(video.frame(20)) == 19
    assert video.notes == ("Left out 1 frame with the timestamp of the one before, first frame 20.",)


@pytest.mark.parametrize(("tag", "rate"), [("240.0", 240), ("2", 2), ("25", 25), ("50", 25), ("fast", 25), ("inf", 25)])
def test_a_phones_capture_rate_sets_the_clock(tmp_path, tag, rate):
    def add_tag(stream):
        stream.container.metadata["com.android.capture.fps"] = tag

    video = Video(write(tmp_path / "phone.mp4", prepare=add_tag, muxing={"movflags": "use_metadata_tags"}))
    assert video.times == pytest.approx(np.arange(40) / rate)
    assert ("captured at" in " ".join(video.notes)) == (rate != 25)


def write_gif(path, delays):
    first, *others = (Image.fromarray(picture(number)) for number in range(len(delays)))
    first.save(path, save_all=True, append_images=others, duration=list(delays))
    return Video(path)


@pytest.mark.parametrize("rate", [12, 15, 24, 25, 30, 50, 60])
@pytest.mark.parametrize("rounding", [np.floor, np.round])
def test_a_gifs_error_of_time_covers_its_true_rate(tmp_path, rate, rounding):
    each = write_gif(tmp_path / "each.gif", [10 * int(rounding(100 / rate))] * 30)
    carried = write_gif(tmp_path / "carried.gif", (10 * np.diff(rounding(np.arange(31) * 100 / rate))).tolist())
    for video in (each, carried):
        assert abs(video.fps / rate - 1) <= 3 * video.time_error and "GIF" in video.notes[0]
    assert carried.time_error < 0.01 or 100 % rate == 0


def test_a_gif_that_holds_its_last_frame_is_whole(tmp_path):
    assert not write_gif(tmp_path / "held.gif", [40] * 20 + [3000]).is_cut_off


def test_a_cover_picture_is_not_the_video(tmp_path):
    with av.open(str(write(tmp_path / "plain.mkv"))) as plain, av.open(str(tmp_path / "both.mkv"), "w") as both:
        cover = both.add_stream("mjpeg", 25, width=32, height=32, pix_fmt="yuvj420p")
        film = both.add_stream_from_template(plain.streams.video[0])
        both.mux(cover.encode(av.VideoFrame(32, 32, "yuvj420p")) + cover.encode())
        for packet in plain.demux():
            if packet.size:
                packet.stream = film
                both.mux(packet)
    assert numbers(Video(tmp_path / "both.mkv").frames(30)) == list(range(30, 40))


@pytest.mark.parametrize("shade", [0, 128, 255])
@pytest.mark.parametrize(
    ("name", "codec", "pixels"), [("a.mov", "qtrle", "argb"), ("a.webm", "libvpx-vp9", "yuva420p")]
)
def test_a_shape_that_is_only_in_the_alpha_shows(tmp_path, name, codec, pixels, shade):
    image = np.full((HEIGHT, WIDTH, 4), shade, np.uint8)
    image[..., 3] = 0
    image[16:48, 16:48, 3] = 255
    shown = Video(write_pictures(tmp_path / name, codec, pixels, [image] * 3, "rgba")).picture(2).astype(int)
    assert shown[32, 32] == pytest.approx([shade] * 3, abs=4)
    assert abs(shown[32, 100] - shade).max() > 100


@pytest.mark.parametrize("pixels", ["yuv444p", "yuv422p10le"])
@pytest.mark.parametrize(("space", "stored"), [(8, (78, 78, 178)), (10, (89, 102, 178))], ids=["YCgCo", "BT.2020-CL"])
def test_rare_colour_spaces(tmp_path, space, stored, pixels):
    def describe(stream):
        stream.codec_context.colorspace, stream.codec_context.color_range = space, 2

    # As ITU-T H.273 defines them, the first is (178, 28, 78) and the second a dull red.
    planes = np.array(stored, np.uint8)[:, None, None] * np.ones((HEIGHT, WIDTH), np.uint8)
    shown = Video(write_pictures(tmp_path / "a.mkv", "ffv1", pixels, [planes] * 3, "yuv444p", describe)).picture(1)
    assert shown[9, 9] == pytest.approx((178, 28, 78) if space == 8 else (163, 65, 40), abs=4)


@pytest.mark.parametrize(("name", "codec", "pixels"), [("a.mp4", "libx264", "yuv420p"), ("a.mov", "png", "rgb24")])
def test_damage_in_the_middle_is_mentioned(tmp_path, name, codec, pixels):
    path = write(tmp_path / name, codec, pixels)
    with av.open(str(path)) as container:
        start, size = next((one.pos, one.size) for one in container.demux() if one.pts * one.time_base == 1)
    data = path.read_bytes()
    path.write_bytes(data[:start] + b"\xff" * size + data[start + size :])
    video = Video(path)
    assert 25 not in [frame.number for frame in video.frames()]
    assert "damaged" in video.notes[0] and "first at frame 25" in video.notes[0]


def test_times_are_each_frames_own(tmp_path):
    stamps = 3000 + np.cumsum(np.random.default_rng(0).choice([16, 33, 120], 30))
    video = Video(write(tmp_path / "uneven.mkv", milliseconds=stamps.tolist()))
    assert [frame.time for frame in video.frames()] == pytest.approx(stamps / 1000)
    assert numbers(video.frames(20, 21)) == [20, 21]


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("quarters", range(4))
def test_rotation_and_mirroring_are_applied(tmp_path, quarters, mirrored):
    path = write(tmp_path / "turned.mov", prepare=lambda one: one.set_display_rotation(90 * quarters, hflip=mirrored))
    expected = np.rot90(picture(5), quarters)[:, :: -1 if mirrored else 1]
    assert abs(Video(path).picture(5).astype(int) - expected).mean() < 4


def test_wide_pixels_are_made_square(tmp_path):
    def stretch(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(3, 2)

    red = Video(write(tmp_path / "wide.mp4", prepare=stretch)).picture(0)[8, :, 0] > 155
    assert (len(red), red.sum()) == (WIDTH * 3 // 2, 24)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows forbids these characters.")
@pytest.mark.parametrize("name", ["пуск 鳥 #1?.mp4", "concat:a|b.mp4", "shot%03d.mp4", "-dash.mp4"])
def test_a_name_is_only_a_name(tmp_path, monkeypatch, name):
    write(tmp_path / name)
    monkeypatch.chdir(tmp_path)
    assert numbers(Video(name).frames(38)) == [38, 39]


def test_a_late_range_is_decoded_from_its_key_frame(tmp_path, monkeypatch):
    video = Video(write(tmp_path / "long.mp4", milliseconds=range(0, 8000, 40)))
    decode, decoded = reader._decode, []
    monkeypatch.setattr(reader, "_decode", lambda *given: (decoded.append(1) or one for one in decode(*given)))
    assert numbers(video.frames(150, 152)) == [150, 151, 152]
    assert len(decoded) <= 15


def test_a_long_stretch_is_reversed_on_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(reader, "_SPARE_BYTES", 0)
    assert numbers(Video(write(tmp_path / "clip.mp4")).frames_backwards(39)) == list(range(39, -1, -1))


@pytest.mark.parametrize("stride", [1, 2, 4])
def test_glances_are_evenly_spread(tmp_path, stride):
    seen = numbers(Video(write(tmp_path / "clip.mp4")).glances(3, 36, stride))
    assert min(seen) >= 3 and max(seen) <= 36
    assert np.diff(seen).mean() == pytest.approx(stride, rel=0.3)


@pytest.mark.parametrize(("name", "muxing"), [("cut.mkv", None), ("cut.mp4", {"movflags": "frag_keyframe"})])
def test_a_cut_off_file_gives_what_it_has(tmp_path, name, muxing):
    path = write(tmp_path / name, milliseconds=range(0, 8000, 40), muxing=muxing)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    assert 80 < len([frame.number for frame in Video(path).frames()]) < 160


@pytest.mark.parametrize(
    ("content", "message"), [(None, "does not exist"), (b"", "is empty"), (b"t,x\n0,1\n" * 99, "is not a video")]
)
def test_what_is_no_video_is_refused(tmp_path, content, message):
    path = tmp_path / "clip.mp4"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError, match=message):
        Video(path)


def test_a_huge_picture_is_refused(tmp_path):
    with av.open(str(tmp_path / "huge.mkv"), "w") as container:
        stream = container.add_stream("ffv1", 25, width=8200, height=16)
        container.mux(stream.encode(av.VideoFrame(8200, 16, "yuv420p")) + stream.encode())
    with pytest.raises(InputError, match="limit is 8192 px"):
        Video(tmp_path / "huge.mkv")


def test_nothing_touches_the_network(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/clip.ts"
        with pytest.raises(InputError, match="only local files"):
            Video(address)
        for name, text in {
            "list.m3u8": f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{address}\n#EXT-X-ENDLIST\n",
            "list.mp4": f"ffconcat version 1.0\nfile '{address}'\n",
        }.items():
            (tmp_path / name).write_text(text)
            with pytest.raises(InputError, match="is not a video"):
                Video(tmp_path / name)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
