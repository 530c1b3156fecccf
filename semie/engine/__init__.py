"""The only code that touches a language model. It extends token prefixes and knows nothing of meaning."""
