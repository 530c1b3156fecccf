"""The Questions tab."""
