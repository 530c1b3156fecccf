"""The names of the models that SEMIE uses or offers."""

SMALLEST_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CPU_MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
GPU_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
SMALLEST_NLI_MODEL = "cross-encoder/nli-deberta-v3-xsmall"
NLI_MODEL = "cross-encoder/nli-deberta-v3-small"
ANSWER_NLI_MODEL = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"  # for whole answers
LARGE_NLI_MODEL = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"  # the size of the paper's judge
MULTILINGUAL_NLI_MODEL = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
EMBEDDING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_EMBEDDING_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

# The model that each of our adapters, assets/judges/NAME.safetensors, was trained on.
ADAPTERS = {
    "fragments": SMALLEST_NLI_MODEL,
    "answers": ANSWER_NLI_MODEL,  # compares sentences and whole answers, and grades
    "multilingual": MULTILINGUAL_NLI_MODEL,  # does all of that in other languages
    "claims": SMALLEST_NLI_MODEL,  # checks a claim against a passage
}

PAPER_MODELS = ("LiquidAI/LFM2.5-1.2B-Instruct", "meta-llama/Llama-3.2-3B-Instruct", "ibm-granite/granite-4.0-1b")
LANGUAGE_MODELS = (SMALLEST_MODEL, CPU_MODEL, GPU_MODEL, *PAPER_MODELS)

# In bytes: 3.4 GB of weights, up to 2.4 GB of judges, and the rest for caches and passes.
_ROOM_FOR_THE_GPU_MODEL = 7e9


def default_model() -> str:
    """Returns the larger model on a GPU that has room for it, and else the smaller."""
    from semie.engine.runtime import best_device, room_for_models  # imports torch

    device = best_device()
    return GPU_MODEL if device.type != "cpu" and room_for_models(device) >= _ROOM_FOR_THE_GPU_MODEL else CPU_MODEL
