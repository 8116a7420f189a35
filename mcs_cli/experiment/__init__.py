"""From a spec to a result folder: protocols, trials, the store and the workers."""
