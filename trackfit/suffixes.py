"""What the ending of a file's name suggests: for searching folders and for advice, never for parsing."""

TRACK_SUFFIXES = (
    ".csv",
    ".tsv",
    ".txt",
    ".dat",
    ".xlsx",
    ".xls",
    ".ods",
    ".trk",
    ".trz",
    ".json",
    ".mecavideo",
    ".cmbl",
    ".xmbl",
)
VIDEO_SUFFIXES = (
    ".mp4",
    ".m4v",
    ".mov",
    ".mkv",
    ".webm",
    ".avi",
    ".gif",
    ".wmv",
    ".flv",
    ".mpg",
    ".mpeg",
    ".ts",
    ".ogv",
)
UNREAD_FORMATS = {
    ".vmbl": "Vernier Video Analysis",
    ".gambl": "Vernier Graphical Analysis",
    ".kva": "Kinovea",
    ".cap": "PASCO Capstone",
    ".rw3": "Regressi",
    ".ltp": "LatisPro",
    ".numbers": "Numbers",
    ".mat": "MATLAB",
}
