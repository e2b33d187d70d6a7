"""The methods: arrays and frozen settings in, frozen results out."""
