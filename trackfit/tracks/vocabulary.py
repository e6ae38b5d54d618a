"""The words and units found in column headers. Words are compared after `fold`."""

import math
import unicodedata


def fold(text: str) -> str:
    """Without letter case, accents or variant forms."""
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))


def _words(text: str) -> frozenset[str]:
    return frozenset(fold(text).split())


def _units(sizes: dict[str, float]) -> dict[str, float]:
    return {word: size for words, size in sizes.items() for word in _words(words)}


TIME = _words(
    "t time times timestamp timecode elapsed zeit zeitpunkt temps durée tiempo tempo tijd tid tími aika czas čas "
    "idő timp vrijeme vreme zaman laiks laikas aeg время час време χρόνος 时间 時間 시간"
)
FRAME = _words(
    "frame frames bild einzelbild image trame fotograma cuadro quadro beeld ramme bilde ruta klatka snímek кадр"
)
COUNTER = _words("step steps tick ticks n i index schritt paso")
OBJECT = _words(
    "object name id track trackid particle body marker series entity trial run shot objekt versuch objet nom essai "
    "objeto nombre nome oggetto naam navn namn"
)
ANGLE = _words("angle heading orientation rotation winkel ángulo angolo hoek vinkel")
SWING = _words("θ theta φ phi α alpha")
"""An angle only in a table without positions: beside them it is a polar angle, and not a heading."""
LIKELIHOOD = _words("likelihood confidence conf")
X = _words("x х abscisse abscisa ascissa horizontal horizontale horisontal waagerecht")
Y = _words("y у ordonnée ordenada ordinata ordinate vertical verticale vertikal senkrecht")
HEIGHT = _words(
    "h height altitude elevation höhe hoehe hauteur altura altezza hoogte høyde højde höjd korkeus wysokość výška "
    "magasság высота ύψος"
)
SHORT_X, SHORT_Y = _words("cx px rx sx"), _words("cy py ry sy")
POSITION = _words(
    "position positions pos coordinate coordinates coord coordonnée koordinate posición posição posizione positie "
    "posisjon ort location loc"
)
DISTANCE = POSITION | _words(
    "s d distance displacement weg strecke distancia distância distanza afstand avstand sträcka droga"
)
FILLER = DISTANCE - {"d"} | _words("center centre centroid world axis value wert no nr num number in en em of de")
IMAGE = _words("screen pixel pixels image img")
DERIVED = _words(
    "v vel velocity speed acc accel acceleration momentum force energy geschwindigkeit beschleunigung vitesse "
    "accélération velocidad aceleración velocidade aceleração velocità accelerazione snelheid versnelling fart "
    "hastighet dot err error uncertainty incertitude fehler sigma σ std sd delta δ diff sim fit fitted model predicted "
    "residual theory θ theta scale size log ln sqrt smooth smoothed filtered"
)
DERIVED_LETTERS = _words("a d f p r u 0")
"""As in a_x beside x. Without a plain x they are the names of objects."""
SUMMARY = _words(
    "total totals sum mean average avg median min max minimum maximum stdev std count summe mittelwert durchschnitt "
    "gesamt somme moyenne suma media promedio soma totale totaal gemiddelde snitt"
)

SECONDS = _units(
    {
        "s sec secs second seconds sek sekunde sekunden seconde secondes seg segundos secondi с сек": 1,
        "ms msec millis millisecond milliseconds millisekunden millisecondes мс": 1e-3,
        "us µs microseconds": 1e-6,
        "ns nanoseconds": 1e-9,
        "min minute minutes minuten": 60,
        "h hr hour hours": 3600,
        "day days": 86400,
        "yr year years": 31_557_600,
    }
)
TIME_BY_UNIT = _words("sec secs seconds sek sekunden secondes seg segundos ms msec millis milliseconds minutes hours")
"""Units that mean time even as a whole header. "Min" does not, as it is also a minimum."""
METRES = _units(
    {
        "m meter meters metre metres metro metros metri м": 1,
        "cm centimeter centimeters centimetre centimetres zentimeter см": 0.01,
        "mm millimeter millimeters millimetre millimetres мм": 0.001,
        "um µm micron microns": 1e-6,
        "dm": 0.1,
        "km": 1000,
        "in inch inches": 0.0254,
        "ft foot feet": 0.3048,
        "yd yard yards": 0.9144,
    }
)
PIXELS = _words("px pix pixel pixels pixeles")
RADIANS = _units({"rad radian radians": 1, "deg ° degree degrees grad": math.pi / 180})
UNITS = frozenset({*SECONDS, *METRES, *PIXELS, *RADIANS})
