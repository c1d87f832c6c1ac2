"""What the text envs share: replies, quoting, spaces and the PettingZoo forms."""
