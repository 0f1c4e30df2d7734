package io.weft.bench;

import io.weft.bench.measure.Outcome;
import io.weft.bench.measure.Schedule;
import io.weft.bench.measure.Undo;
import io.weft.bench.report.Label;
import java.nio.file.Path;
import java.time.Duration;

/**
 * One subject in one workload, and how to measure it.
 *
 * @param overhead about what it takes beyond its schedule, to start and end processes above all
 */
record Cell(Label label, Duration overhead, Task task) {
  Cell(Label label, Task task) {
    this(label, Duration.ofSeconds(4), task);
  }

  Duration expectedTime() {
    return label.schedule().total().plus(overhead);
  }

  /** Whatever it starts, it gives to the undo. */
  interface Task {
    Outcome run(Undo undo, Schedule schedule, Path folder) throws Exception;
  }

  /** Measures in a new folder under this one. A failure is an outcome like any other. */
  Outcome measure(Path data) throws InterruptedException {
    Undo undo = new Undo();
    try {
      return task.run(undo, label.schedule(), undo.newFolder(data));
    } catch (InterruptedException e) {
      throw e;
    } catch (Exception e) {
      return Outcome.failed(e);
    } finally {
      undo.close();
    }
  }
}
