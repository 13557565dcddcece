"""Gaps to the skin, in metres, that let any item be worn with any other."""

# Pants end at this height. Up to it they lie under the top.
WAIST = 1.0
PANTS_AT_WAIST = 0.007
TOP_AT_WAIST = 0.021

# Long pants end at this height. From there to the knee they lie over the shoes.
ANKLE = 0.125
KNEE = 0.405
SHOES_AT_SHIN = 0.007
PANTS_AT_SHIN = 0.017

# Soles reach this far below the bare foot, to hide it from underneath.
SOLE = 0.003
