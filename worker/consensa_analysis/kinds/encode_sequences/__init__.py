"""The `encode_sequences` runner."""

from consensa_analysis.kinds.encode_sequences.page import page as page
from consensa_analysis.kinds.encode_sequences.run import run as run
from consensa_analysis.kinds.encode_sequences.views import views as views
