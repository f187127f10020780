"""The values printed in F. Piękniewski's MSc thesis (Nicolaus Copernicus University, 2005)."""

GROUND_POINT = (0.1063, 0.2538, 0.3268, 0.3129)  # Table 5.1
COLD_POINT = (0.1092, 0.2588, 0.3212, 0.3106)  # Table 5.1, at β = 1
POINTS = {  # Table 5.2, by β
    1.0: (0.109, 0.258, 0.321, 0.310),
    0.5: (0.117, 0.254, 0.318, 0.308),
    0.2: (0.115, 0.259, 0.325, 0.299),
    0.1: (0.083, 0.270, 0.338, 0.308),
    0.05: (0.047, 0.287, 0.346, 0.319),
}
VOLUMES = {  # Table 5.3, in %
    1.0: (33.11, 24.84, 20.80, 21.26),
    0.5: (33.72, 24.33, 19.91, 22.02),
    0.2: (33.41, 24.38, 20.55, 21.63),
    0.1: (34.49, 24.43, 19.48, 21.65),
    0.05: (34.14, 26.44, 19.34, 20.26),
    0.04: (35.47, 25.54, 19.31, 20.59),
}
STILLS = {  # the steps shown in Figures 5.6 to 5.8
    "absorption": (0, 90_000),
    "coexistence": (0, 33_900_000),
    "spiral": (0, 9_000_000, 20_700_000, 37_300_000),
}

# The thesis gives no errors. For volumes this is the counting error of its 4000 samples. For the
# point it is the largest gap between the two rows of its Table 5.1, rounded down.
VOLUME_ERROR = 0.7
POINT_ERROR = 0.005
