"""Whether the parts of an exported CGEN model go together."""

import functools

from sgcp_jax.models.cgen.network import CGEN
from sgcp_jax.nn.recurrent.fit import check_network_fit

check_fit = functools.partial(check_network_fit, CGEN)
