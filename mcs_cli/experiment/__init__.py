"""From a spec to scored trials: the plan, the store and the workers."""
