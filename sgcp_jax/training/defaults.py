"""The settings that a config file starts from, for each kind of model.

The keys are explained where they are set: in each model's `config.py`, and for the training loop in
`runtime/run_config.py`. Without `--config`, training loads this file by its path and calls `get_config`.
"""

from ml_collections import ConfigDict

from sgcp_jax.models.amr_parser import config as _amr_parser
from sgcp_jax.models.amrpg import config as _amrpg
from sgcp_jax.models.cgen import config as _cgen
from sgcp_jax.models.chart_parser import config as _chart_parser
from sgcp_jax.models.classifier import config as _classifier
from sgcp_jax.models.judge import config as _judge
from sgcp_jax.models.judge.small import config as _small_judge
from sgcp_jax.models.parse_generator import config as _parse_generator
from sgcp_jax.models.scpn import config as _scpn
from sgcp_jax.models.sgcp import config as _sgcp
from sgcp_jax.models.sgcp_bart import config as _sgcp_bart
from sgcp_jax.models.sivae import config as _sivae


def get_config() -> ConfigDict:
    """Returns SGCP's settings. As they stand, they train the demo model.

    >>> config = get_config()
    >>> config.model.hidden_size = 256
    >>> config.kind, config.model.wiring
    ('sgcp', 'paper')
    """
    return _sgcp.get_config()


def sgcp_bart_config() -> ConfigDict:
    """Returns the settings of SGCP on a pretrained BART.

    >>> sgcp_bart_config().model.rank
    16
    """
    return _sgcp_bart.get_config()


def judge_config() -> ConfigDict:
    """Returns the settings of a judge, which learns from tables of labelled outputs.

    >>> judge_config().kind
    'judge'
    """
    return _judge.get_config()


def small_judge_config() -> ConfigDict:
    """Returns the settings of a judge that needs no pretrained model.

    >>> small_judge_config().kind
    'small-judge'
    """
    return _small_judge.get_config()


def classifier_config() -> ConfigDict:
    """Returns the settings of a classifier, for PDS in `sgcp evaluate` and for `sgcp robustness`.

    >>> classifier_config().model.pretrained
    'FacebookAI/roberta-base'
    """
    return _classifier.get_config()


def parser_config() -> ConfigDict:
    """Returns the settings of a chart parser, which learns from files of parses.

    >>> parser_config().data.max_length
    60
    """
    return _chart_parser.get_config()


def amrpg_config() -> ConfigDict:
    """Returns AMRPG's settings at the paper's size. Another `model.semantics` gives one of its baselines.

    >>> amrpg_config().model.semantics
    'graph'
    """
    return _amrpg.get_config()


def compact_amrpg_config() -> ConfigDict:
    """Returns AMRPG's settings at a size for a CPU and tens of thousands of sentences.

    >>> compact_amrpg_config().model.hidden_size
    128
    """
    return _amrpg.compact_config()


def scpn_config() -> ConfigDict:
    """Returns SCPN's settings at its published size.

    >>> scpn_config().model.hidden_size
    512
    """
    return _scpn.get_config()


def cgen_config() -> ConfigDict:
    """Returns CGEN's settings at its published size.

    >>> cgen_config().model.meaning_size
    50
    """
    return _cgen.get_config()


def sivae_config() -> ConfigDict:
    """Returns the settings of the model after SIVAE, at full size.

    >>> sivae_config().model.latent_size
    150
    """
    return _sivae.get_config()


def amr_parser_config() -> ConfigDict:
    """Returns the settings of an AMR parser, which learns from a prepared PENMAN file.

    >>> amr_parser_config().kind
    'amr-parser'
    """
    return _amr_parser.get_config()


def parse_generator_config() -> ConfigDict:
    """Returns the settings of a parse generator, which learns from the parses of any prepared sentences.

    >>> parse_generator_config().kind
    'parse-generator'
    """
    return _parse_generator.get_config()
