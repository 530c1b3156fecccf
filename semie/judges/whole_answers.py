"""The judge for samples that are whole answers, whatever the default for five-token rollouts may be."""

from semie.settings import Settings

WHOLE_ANSWERS = Settings(rule="loose", view="sentence", checks="literal")
