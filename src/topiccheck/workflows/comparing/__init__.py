"""Several fits side by side, to choose a setting or to test a finding."""
