"""The `encode_sequences` runner."""

from consensa_analysis.kinds.encode_sequences.run import page as page
from consensa_analysis.kinds.encode_sequences.run import run as run
from consensa_analysis.kinds.encode_sequences.run import views as views
