"""Every setting of a training run, for each kind of model."""

from ml_collections import ConfigDict


def get_config() -> ConfigDict:
    """SGCP's settings. As they stand, they train the demo model in about a minute."""
    config = _shared("sgcp")

    # With --init-from, the exported model's own values stand in for all of these.
    config.model = ConfigDict()
    config.model.vocab_size = 1000  # The most BPE pieces to take from the data set's vocabulary.
    config.model.embedding_size = 48
    config.model.hidden_size = 96
    config.model.encoder_layers = 1
    config.model.decoder_layers = 1
    config.model.tie_embeddings = True  # Whether the output layer reuses the word embeddings.
    config.model.wiring = "paper"  # Or "released", for the authors' code (docs/model.md).
    # Additions to the paper's model (docs/model.md).
    config.model.look_ahead = False  # A leaf also knows those after it in the queue.
    config.model.context_layer = False  # One more decoder layer, which reads the attention context.
    config.model.joint_gate = False  # The gate sees the step's token, and the search chooses both together.

    config.data = ConfigDict()
    config.data.max_length = 60  # In pieces. Longer pairs are left out, and the model refuses longer sources.
    config.data.least_height = 1  # Each epoch, each tree is cut at a random height from this to its own.
    config.data.borrowed = 0.0  # The share of cut templates that come from a like sentence, as an exemplar's does.
    config.data.ragged = 0.0  # The share of templates with phrases left closed, like those written by hand or proposed.
    config.data.masked = 0.0  # The share of examples with placeholders. Above 0, the model copies names whole.
    config.data.both_directions = True  # Whether each pair is also used from target to source.
    config.data.buckets = ()  # Target lengths to batch by, such as (12, 24). Each costs one compilation.

    # How the exported model searches. The numbers are added to log-probabilities. They do not affect training.
    config.search = ConfigDict()
    config.search.piece_bonus = 0.0  # For each piece written, against a search's taste for short outputs.
    config.search.repeat_penalty = 0.0  # For a piece written more often than once and than the source has it.
    config.search.keep_bonus = 0.0  # For writing a placeholder; and a penalty for repeating or omitting one.
    config.search.rerank = False  # Order a given template's outputs by their score, and mend "was gave".

    config.train.teacher_forcing = 1.0  # The chance that a step reads the true token, not the model's guess.
    return config


def classifier_config() -> ConfigDict:
    """The settings of a classifier: for PDS in `sgcp evaluate`, and for `sgcp robustness`."""
    config = _shared("classifier")

    config.model = ConfigDict()
    config.model.pretrained = "FacebookAI/roberta-base"  # A BERT or RoBERTa: its Hugging Face id or its folder.
    config.model.frozen_layers = 6  # The lowest layers, and with them the embeddings, stay as they are.

    config.data = ConfigDict()
    config.data.max_length = 128  # In tokens, of a pair. A longer one is cut.
    config.data.train_pairs = 12_000  # The most to draw from the tables.
    config.data.val_pairs = 2000
    config.data.positive_share = 0.5  # Of paraphrases, in both draws.
    config.data.buckets = ()  # Lengths of a pair to batch by. Each costs one compilation.

    config.train.steps = 500
    config.train.batch_size = 24
    config.train.learning_rate = 5e-5
    config.train.warmup_steps = 40
    config.train.decay_share = 0.8
    config.train.log_every = 10
    config.train.save_every = 500
    return config


def parser_config() -> ConfigDict:
    """The settings of a chart parser, which learns from files of parses."""
    config = _shared("parser")

    # With --init-from, the exported parser's own values stand in for all of these.
    config.model = ConfigDict()
    config.model.vocab_size = 16_000  # The most words to know. Others are known by their affixes and shape.
    config.model.embedding_size = 96
    config.model.hidden_size = 160
    config.model.layers = 2

    config.data = ConfigDict()
    config.data.max_length = 60  # In words. Longer parses are left out of training.
    config.data.buckets = ()  # Lengths to batch by. Each costs one compilation.

    config.train.steps = 3000
    config.train.batch_size = 192
    config.train.optimizer = "muon"
    config.train.learning_rate = 5e-3
    config.train.decay_share = 0.7
    config.train.save_every = 500
    return config


def amrpg_config() -> ConfigDict:
    """AMRPG's settings, and with another `model.semantics` those of its baselines. The sizes are the paper's."""
    config = _transformer("amrpg")
    config.model.semantics = "graph"  # Or "graph+words", "bag" (SynPG) or "sentence" (the T5 baseline).
    config.model.pretrained = "google-t5/t5-small"  # A frozen T5 that reads the graph or sentence first; "" for none.
    config.model.guided = False  # The aids for a small corpus (docs/amrpg.md).
    config.model.feature_count = 50_000
    config.model.token_count = 50_000
    config.model.hidden_size = 512
    config.model.wide_size = 2048
    config.model.heads = 8
    config.model.encoder_layers = config.model.syntax_layers = config.model.decoder_layers = 6

    # Longer examples are left out, and the model refuses longer inputs.
    config.data.max_parse = 160
    config.data.max_graph = 250

    # How the exported model searches. These do not affect training.
    config.search = ConfigDict()
    config.search.temperature = 0.5  # Of sampling, which a seed asks for.
    config.search.rerank = False  # Order a given template's outputs by their score, and not as the search did.

    config.train.node_masking = 0.6  # The chance that a graph's node is hidden.
    config.train.word_dropout = 0.4
    config.train.dropout = 0.1
    config.train.optimizer = "adam"
    config.train.learning_rate = 1e-4
    config.train.weight_decay = 1e-5  # An L2 penalty.
    config.train.decay_share = 0.0
    return config


def compact_amrpg_config() -> ConfigDict:
    """The same at a size for a CPU and tens of thousands of sentences."""
    config = amrpg_config()
    config.model.semantics = "graph+words"
    config.model.pretrained = ""
    config.model.guided = True
    config.model.feature_count = 8000
    config.model.token_count = 1000
    config.model.hidden_size = 128
    config.model.wide_size = 256
    config.model.heads = 4
    config.model.encoder_layers = config.model.decoder_layers = 2
    config.model.syntax_layers = 1
    config.data.shapes = 4
    config.search.rerank = True
    config.train.node_masking = 0.1
    config.train.word_dropout = 0.25
    config.train.feature_dropout = 0.1
    config.train.dropout = 0.0
    config.train.optimizer = "muon"
    config.train.learning_rate = 5e-3
    config.train.weight_decay = 0.0
    config.train.decay_share = 0.7
    return config


def amr_parser_config() -> ConfigDict:
    """The settings of an AMR parser, which learns from a prepared PENMAN file."""
    config = _transformer("amr-parser")
    config.model.token_count = 800
    config.model.encoder_layers = 3
    config.train.feature_dropout = 0.1
    config.train.dropout = 0.05
    return config


def parse_generator_config() -> ConfigDict:
    """The settings of a parse generator, which learns from the parses of any prepared sentences."""
    config = _transformer("parse-generator")
    config.model.hidden_size = 64
    config.model.wide_size = 128
    config.model.encoder_layers = config.model.syntax_layers = 1
    config.train.word_dropout = 0.1
    return config


def _transformer(kind: str) -> ConfigDict:
    config = _shared(kind)

    # With --init-from, the exported model's own values stand in for all of these.
    config.model = ConfigDict()
    config.model.feature_count = 8000  # The most words, labels and the like that it can tell apart in its input.
    config.model.token_count = 1500  # The most that it can write without copying.
    config.model.hidden_size = 128
    config.model.wide_size = 256  # Of the feed-forward layers.
    config.model.heads = 4
    config.model.encoder_layers = config.model.decoder_layers = 2  # Any `syntax_layers` are the parse's encoder.

    config.data = ConfigDict()
    config.data.max_words = 40
    config.data.shapes = 5  # The number of sizes to batch by. Each costs one compilation.

    config.train.steps = 1500
    config.train.batch_size = 96
    config.train.word_dropout = 0.0  # The chance that a word is withheld (docs/amrpg.md).
    config.train.feature_dropout = 0.0  # The chance that a word's identity, ending or role is withheld.
    config.train.optimizer = "muon"
    config.train.learning_rate = 5e-3
    config.train.weight_decay = 0.0
    config.train.decay_share = 0.7
    config.train.save_every = 250
    return config


def _shared(kind: str) -> ConfigDict:
    config = ConfigDict()
    config.kind = kind
    config.seed = 0  # Of the first weights, the order of examples, their heights, dropout and teacher forcing.

    config.train = ConfigDict()
    config.train.steps = 800
    config.train.batch_size = 32  # Over all devices and hosts.
    config.train.accumulate = 1  # Each device takes its rows in this many parts, which saves memory.
    config.train.products = "auto"  # An accelerator's matrix products: "bfloat16" (auto, if it can) or "float32".
    config.train.dropout = 0.0
    config.train.optimizer = "adam"  # Or "muon", which orthogonalises the updates of the hidden layers' matrices.
    config.train.learning_rate = 6e-3  # At its peak.
    config.train.warmup_steps = 50
    config.train.decay_share = 0.5  # The last share of the steps, over which the rate falls linearly to zero.
    config.train.clip_norm = 1.0  # The greatest global norm of a gradient.
    config.train.log_every = 20  # Steps between TensorBoard scalars.
    config.train.save_every = 100  # Steps between checkpoints. Each is validated.
    return config
