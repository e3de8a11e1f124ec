"""Loads an agent with ADK's own loader, and prints what ADK made of it. See adk.mjs."""

import json
import sys
from importlib.metadata import version

from google.adk.agents.config_agent_utils import from_config


def describe(agent):
    settings = getattr(agent, "generate_content_config", None)
    return {
        "class": type(agent).__name__,
        "name": agent.name,
        "description": agent.description,
        "instruction": getattr(agent, "static_instruction", None) or getattr(agent, "instruction", None),
        "temperature": settings and settings.temperature,
        "output_key": getattr(agent, "output_key", None),
        "max_iterations": getattr(agent, "max_iterations", None),
        "tools": [tool.__name__ for tool in getattr(agent, "tools", [])],
        "sub_agents": [describe(sub_agent) for sub_agent in agent.sub_agents],
    }


print(json.dumps({"version": version("google-adk"), "agent": describe(from_config(sys.argv[1]))}))
