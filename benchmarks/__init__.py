"""Speed beside the fastest peer, as ratios measured in one run. `make bench` runs them."""
