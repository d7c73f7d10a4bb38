from .neurons import leaky_cells as leaky_cells
from .stdp import dopamine_stdp as dopamine_stdp
from .stdp import pair_stdp as pair_stdp
from .three_factor import Dopamine as Dopamine
