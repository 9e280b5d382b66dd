"""joblib's workers outlive a killed parent by five minutes, holding its memory and its pipes."""

import os
import threading
import time


def exit_with_parent() -> None:
    """For `Parallel(initializer=...)`: end this worker soon after the process that started it."""
    parent = os.getppid()

    def wait() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
