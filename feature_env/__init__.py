"""The world of marfs: what is chosen, and what a choice scores.

Importing it registers its environments with PettingZoo and Gymnasium.
"""

import gymnasium
import lazy_loader
import pettingzoo

# The names in `__init__.pyi` load on first use, so that registering does not wait for Numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

# A change to the rewards or the observations takes a new version.
pettingzoo.register("parallel", "feature_env/FeatureSelection-v0", "feature_env:parallel_env")
pettingzoo.register("parallel", "feature_env/MainAgents-v0", "feature_env:main_agents_env")
pettingzoo.register("aec", "feature_env/FeatureSelection-v0", "feature_env:aec_env")
gymnasium.register("feature_env/FeatureSelection-v0", "feature_env:single_env")
