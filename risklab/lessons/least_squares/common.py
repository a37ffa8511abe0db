"""The controls and colours that this page's views share."""

from dataclasses import replace

from risklab.figures import palette
from risklab.model import params

N = replace(params.N, high=10**6, default=100)
D = replace(params.D, low=1, default=10)
SIMULATED_N = replace(N, low=10, high=300)
SIMULATED_D = replace(D, high=1000)

MEAN_COLOUR, TAIL_COLOUR = palette.BLUE, palette.RED
