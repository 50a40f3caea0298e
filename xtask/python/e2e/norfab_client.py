"""NorFab's own client, as a witness: `python -m e2e.norfab_client INVENTORY`, in NorFab's venv.

Each line of input holds the arguments of `run_job`, and gives a line with the workers' results.
"""

import json
import os
import sys

from norfab.core.client import NFPClient
from norfab.core.inventory import NorFabInventory

if __name__ == "__main__":
    inventory = NorFabInventory(path=sys.argv[1])
    client = NFPClient(inventory, inventory.broker["endpoint"], "witness")
    for line in sys.stdin:
        print(json.dumps(client.run_job(**json.loads(line))), flush=True)
    os._exit(0)  # the client's threads can take a while to wind down
