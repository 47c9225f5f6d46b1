"""Two ranks on this machine. ctest names the launcher in $TACODCA_MPIRUN."""

import array
import os
import signal
import subprocess
import unittest
from pathlib import Path

from support.program import ProgramTest, checkpoints, read_lines, steps_logged, tensors, wait_until

MPIRUN = os.environ.get("TACODCA_MPIRUN")
ON_THIS_MACHINE = [
    "--allow-run-as-root",
    "--oversubscribe",
    "--bind-to",
    "none",
    "--mca",
    "mpi_yield_when_idle",
    "1",
]


def launched(words, ranks=2):
    return [MPIRUN, *ON_THIS_MACHINE, "-n", str(ranks), *words]


def rank_processes(launcher):
    """The process id of each rank."""
    found = {}
    for children in Path(f"/proc/{launcher.pid}/task").glob("*/children"):
        for pid in children.read_text().split():
            variables = Path(f"/proc/{pid}/environ").read_text().split("\0")
            found.update(
                {
                    int(v.partition("=")[2]): int(pid)
                    for v in variables
                    if v.startswith("OMPI_COMM_WORLD_RANK=")
                }
            )
    return found


@unittest.skipUnless(MPIRUN, "built without Open MPI")
class Ranks(ProgramTest):
    def test_ranks_match_one_rank_on_the_joined_batch(self):
        # Dropout follows the clip, not the rank. The second stage leaves a rank with no clip.
        settings = {
            "steps": 6,
            "gradual": "[[0, 6, 7], [4, 3, 1]]",
            "freeze_batch_norm": "true",
            "learning_rate": 1e-4,
        }
        alone, shared = self.out / "alone", self.out / "shared"
        self.call(self.training(out=alone, **settings))
        self.call(launched(self.training(out=shared, **settings)))
        rows = read_lines(shared / "metrics.jsonl")
        self.assertEqual(len(rows), 6)
        for expected, row in zip(read_lines(alone / "metrics.jsonl"), rows):
            self.assertEqual((row["clips"], row["frames"]), (expected["clips"], expected["frames"]))
            self.assertAlmostEqual(row["loss"], expected["loss"], delta=1e-5)
            self.assertAlmostEqual(row["grad_norm"], expected["grad_norm"], delta=1e-5)
        expected = tensors(checkpoints(alone)[-1])
        for name, values in tensors(checkpoints(shared)[-1]).items():
            pairs = zip(array.array("f", values), array.array("f", expected[name]))
            self.assertTrue(all(abs(a - b) <= 1e-5 for a, b in pairs), name)

    def test_an_overflow_on_one_rank_is_skipped_on_both(self):
        # With batches of one, the main rank alone has a clip, so only its gradient can overflow. If the other
        # rank did not skip too, its weights would show in the later steps, where it has a clip.
        settings = {
            "precision": "fp16",
            "guided_attention": 1e5,
            "freeze_batch_norm": "true",
            "learning_rate": 1e-4,
        }
        settings |= {"steps": 24, "gradual": "[[0, 6, 1], [20, 6, 2]]"}
        alone, shared = self.out / "alone", self.out / "shared"
        self.call(self.training(out=alone, **settings))
        self.call(launched(self.training(out=shared, **settings)))
        rows = read_lines(shared / "metrics.jsonl")
        self.assertTrue(rows[0]["skipped"])
        for expected, row in zip(read_lines(alone / "metrics.jsonl"), rows):
            self.assertEqual(
                (row["skipped"], row["loss_scale"]), (expected["skipped"], expected["loss_scale"])
            )
            self.assertAlmostEqual(row["loss"] / expected["loss"], 1, delta=1e-3)

    def test_ranks_roll_back_and_give_up_together(self):
        result = self.call(launched(self.training(steps=200, learning_rate=1e6, max_rollbacks=1)), 1)
        self.assertEqual(result.stderr.count("rollback 1 of 1"), 1)
        self.assertIn("training diverged", result.stderr)

    def test_ranks_stop_and_end_together_in_the_postnets_stage(self):
        words = self.training("--resume", "--json", steps=2, postnet_steps=4)
        self.assertIn('"stopped"', self.call(launched([*words, "--stop-after", "4"])).stdout)
        before = tensors(self.out / "best.safetensors")
        self.assertIn('"finished"', self.call(launched(words)).stdout)
        self.assertFalse(tensors(self.out / "best.safetensors") == before)

    def running_job(self, **settings):
        words = launched(self.training(steps=10**6, checkpoint_every_steps=5, **settings))
        launcher = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        self.addCleanup(launcher.terminate)
        wait_until(lambda: checkpoints(self.out), launcher)
        return launcher, rank_processes(launcher)

    def test_killing_one_ends_the_other_and_any_number_resume(self):
        launcher, ranks = self.running_job()
        os.kill(ranks[1], signal.SIGKILL)
        launcher.communicate(timeout=60)
        self.assertNotEqual(launcher.returncode, 0)
        steps = steps_logged(self.out) + 3
        self.call(launched(self.training("--resume", steps=steps), ranks=3))
        self.assertEqual(
            [row["step"] for row in read_lines(self.out / "metrics.jsonl")], list(range(1, steps + 1))
        )

    def test_a_stuck_rank_ends_the_job_with_a_message(self):
        launcher, ranks = self.running_job(rank_timeout_seconds=10)
        os.kill(ranks[1], signal.SIGSTOP)
        self.assertIn("another rank is dead, stuck or missing", launcher.communicate(timeout=90)[1])
        self.assertNotEqual(launcher.returncode, 0)

    def test_a_signal_to_one_rank_stops_both_after_a_save(self):
        launcher, ranks = self.running_job()
        os.kill(ranks[1], signal.SIGTERM)
        launcher.communicate(timeout=60)
        self.assertEqual(launcher.returncode, 0)
        self.assertEqual(checkpoints(self.out)[-1].name, f"step-{steps_logged(self.out):09}.safetensors")
