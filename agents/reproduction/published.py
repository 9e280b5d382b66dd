"""The accuracies and sizes in the paper's tables 1 and 2, quoted."""

DATA = ("wdbc", "covertype", "spambase", "coil2000", "musk2", "colon")

SIZES = dict(zip(DATA, (17, 33, 20, 27, 30, 38), strict=True))

_TABLE_2 = {
    "paper": (0.982, 0.8802, 0.963, 0.943, 0.984, 0.947),
    "mrmr": (0.9867, 0.696, 0.8608, 0.9343, 0.9256, 0.861),
    "relieff": (0.9706, 0.684, 0.8595, 0.9531, 0.9012, 0.8806),
    "genetic": (0.9702, 0.6315, 0.9168, 0.9012, 0.9312, 0.9106),
    "all": (0.9404, 0.5279, 0.8407, 0.644, 0.8439, 0.7419),
}

# The paper quotes table 1's other columns from their own papers, which use other classifiers.
ACCURACY: dict[str, dict[str, float | str]] = {
    **{method: dict(zip(DATA, row, strict=True)) for method, row in _TABLE_2.items()},
    "liu": {"covertype": 0.8731},
    "fan": {"covertype": "0.80–0.81", "spambase": 0.93, "coil2000": 0.91, "musk2": 0.98},
    "khurana": {"spambase": 0.961},
    "rasoul": {"wdbc": 0.7629},
    "fard": {"spambase": 0.8293, "colon": 0.7306},
}
