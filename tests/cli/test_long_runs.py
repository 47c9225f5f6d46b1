"""Nothing is lost: resuming, signals, damage and full disks."""

import os
import random
import resource
import signal
import subprocess
import time
import unittest
from pathlib import Path

from support import tones
from support.program import ROOT, ProgramTest, checkpoints, command, read_lines, steps_logged, wait_until

SLOW = bool(os.environ.get("TACODCA_SLOW"))


def status_kb(process, field):
    return int(Path(f"/proc/{process.pid}/status").read_text().partition(f"{field}:")[2].split()[0])


class LongRuns(ProgramTest):
    def test_seventeen_and_twenty_three_steps_equal_forty_in_every_precision(self):
        for precision in ("fp32", "bf16", "fp16"):
            with self.subTest(precision):
                whole, parts = self.out / f"{precision}-whole", self.out / f"{precision}-parts"
                self.call(self.training(out=whole, precision=precision))
                self.call(self.training("--stop-after", 17, out=parts, precision=precision))
                self.assertEqual(steps_logged(parts), 17)
                self.call(self.training("--resume", out=parts, precision=precision))
                self.assert_same_run(whole, parts)

    def test_sigkill_at_random_moments_changes_nothing(self):
        kills, chance = 100 if SLOW else 8, random.Random(1)
        settings = {
            "steps": 12 * kills + 40,
            "checkpoint_every_steps": 2,
            "eval_every_steps": 25,
            "precision": "fp16",
        }
        whole, killed = self.out / "whole", self.out / "killed"
        self.call(self.training(out=whole, **settings))

        def half_written():
            return set((killed / "checkpoints").glob(".step*"))

        during_saves = 0
        for kill in range(kills):
            stale, target = half_written(), steps_logged(killed) + chance.randint(1, 6)
            process = self.start(self.training("--resume", out=killed, **settings))
            if kill % 4 == 0:  # Somewhere in the start-up.
                time.sleep(chance.uniform(0, 0.6))
            elif kill % 4 == 1:
                wait_until(lambda target=target: steps_logged(killed) >= target, process)
                time.sleep(chance.uniform(0, 0.02))
            else:
                while process.poll() is None and not half_written() - stale:
                    pass
            process.kill()
            self.assertEqual(process.wait(), -signal.SIGKILL)
            during_saves += bool(half_written() - stale)
        self.call(self.training("--resume", out=killed, **settings))
        print(f"{kills} kills, {during_saves} of them during a save")
        self.assertGreater(during_saves, 0)
        self.assertEqual(half_written(), set())
        self.assert_same_run(whole, killed)

    def test_a_signal_saves_and_a_second_trainer_is_refused_meanwhile(self):
        for number in (signal.SIGINT, signal.SIGTERM):
            before = steps_logged(self.out)
            process = self.start(self.training("--resume", steps=10**6))
            wait_until(lambda before=before: steps_logged(self.out) > before, process)
            self.assertIn("another trainer", self.refusal(self.training("--resume")))
            process.send_signal(number)
            self.assertEqual(process.wait(120), 0)
            self.assertEqual(checkpoints(self.out)[-1].name, f"step-{steps_logged(self.out):09}.safetensors")

    def test_a_damaged_checkpoint_is_named_and_the_one_before_is_taken(self):
        whole, damaged = self.out / "whole", self.out / "damaged"
        self.call(self.training(out=whole))
        self.call(self.training("--stop-after", 30, out=damaged, checkpoint_every_steps=10))
        newest = checkpoints(damaged)[-1]
        data = bytearray(newest.read_bytes())
        data[-99] ^= 1
        newest.write_bytes(data)
        messages = self.call(self.training("--resume", out=damaged)).stderr
        self.assertIn(newest.name, messages)
        self.assertIn("resuming from step 20", messages)
        self.assert_same_run(whole, damaged)

    def test_a_changed_recipe_is_shown_and_refused_where_it_cannot_apply(self):
        self.call(self.training("--stop-after", 2))
        self.assertIn(
            "train.steps changed from 40 to 4", self.call(self.training("--resume", steps=4)).stderr
        )
        self.assertIn(
            "model.prenet_dim", self.refusal(self.training("--resume", "--set", "model.prenet_dim=8"))
        )
        self.assertIn("r = 7", self.refusal(self.training("--resume", gradual="[[0, 7, 4]]")))

    def test_a_full_disk_is_met_at_start_up_and_harms_no_checkpoint(self):
        self.call(self.training("--stop-after", 5))
        (saved,) = checkpoints(self.out)
        before = saved.read_bytes()

        def shrink_disk():
            resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) // 2,) * 2)

        self.assertIn("checkpoints", self.call(self.training("--resume"), 1, preexec_fn=shrink_disk).stderr)
        self.assertEqual(steps_logged(self.out), 5)
        self.assertEqual(list(saved.parent.iterdir()), [saved])
        self.assertEqual(saved.read_bytes(), before)

    def test_the_last_three_and_one_of_each_stage_are_kept(self):
        self.call(self.training(checkpoint_every_steps=4))
        self.assertEqual([int(path.stem[5:]) for path in checkpoints(self.out)], [20, 32, 36, 40])
        self.assertTrue((self.out / "best.safetensors").is_file())

    def test_warm_up_peaks_at_its_step_whatever_the_size_of_the_corpus(self):
        for clips in (20, 2000):
            recipe, run = tones.make_corpus(self.out / str(clips), clips, (3, 4)), self.out / f"run{clips}"
            self.call(
                command("train", recipe, "--out", run, steps=110, warmup_steps=100, gradual="[[0, 6, 2]]")
            )
            self.assertEqual(
                max(read_lines(run / "metrics.jsonl"), key=lambda row: row["learning_rate"])["step"], 100
            )

    def test_a_run_that_blows_up_ends_with_status_one_and_a_diagnosis(self):
        result = self.json("train", self.recipe, "--out", self.out, status=1, steps=200, learning_rate=1e6)
        self.assertEqual((result["status"], result["rollbacks"]), ("diverged", 3))
        self.assertIn("train.learning_rate", result["diagnosis"])
        self.assertEqual(checkpoints(self.out), [])

    def test_memory_is_tried_at_start_up_for_the_last_stage(self):
        recipe = tones.make_corpus(self.out / "long", 5, (1500, 1500), held_out=0)

        def machine_with(spare_mb):
            limit = (idle_kb << 10) + (spare_mb << 20)
            return lambda: resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))

        if os.environ.get("ASAN_OPTIONS"):
            self.skipTest("the address sanitizer cannot run under a limit on memory")
        # A CUDA build's libraries alone take half a gigabyte.
        waiting = command("synth", ROOT / "tests/cli/stored/version1/voice.safetensors", "--stream")
        with subprocess.Popen(
            waiting, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        ) as idle:
            idle.stderr.readline()
            idle_kb = status_kb(idle, "VmData")
            idle.kill()
        words = command(
            "train",
            recipe,
            "--out",
            self.out / "run",
            "--set",
            "data.max_seconds=600",
            gradual="[[0,7,1],[30,1,5]]",
        )
        self.assertIn("at r = 1, even alone", self.refusal(words, preexec_fn=machine_with(120)))
        messages = self.call([*words, "--stop-after", "1"], preexec_fn=machine_with(640)).stderr
        self.assertIn("do not fit in memory at r = 1, so each batch there is split", messages)

    @unittest.skipUnless(SLOW, "20,000 steps; scripts/test --slow runs it")
    def test_memory_does_not_grow(self):
        process = self.start(self.training(steps=21000, precision="auto", gradual="[[0, 6, 4]]"))

        def resident_kb(step):
            while steps_logged(self.out) < step - 300 and process.poll() is None:
                time.sleep(0.2)
            wait_until(lambda: steps_logged(self.out) >= step + 100, process)
            return status_kb(process, "VmRSS")

        early, late = resident_kb(2000), resident_kb(20000)
        print(f"resident memory: {early} kB, then {late} kB")
        self.assertLess(late, 1.02 * early)
