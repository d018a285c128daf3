"""Whether the parts of an exported SIVAE model go together."""

import functools

from sgcp_jax.models.sivae.network import SIVAE
from sgcp_jax.nn.recurrent.fit import check_network_fit

check_fit = functools.partial(check_network_fit, SIVAE)
