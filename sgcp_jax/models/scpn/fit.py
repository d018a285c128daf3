"""Whether the parts of an exported SCPN model go together."""

import functools

from sgcp_jax.models.scpn.network import SCPN
from sgcp_jax.nn.recurrent.fit import check_network_fit

check_fit = functools.partial(check_network_fit, SCPN)
