from .game import BudgetSpent as BudgetSpent
from .game import Game as Game
from .lending import EnvMaker as EnvMaker
from .making import aec_env as aec_env
from .making import main_agents_env as main_agents_env
from .making import parallel_env as parallel_env
from .making import single_env as single_env
from .problem import Problem as Problem
