package io.weft.bench;

import io.weft.bench.measure.Outcome;
import io.weft.bench.measure.Schedule;
import io.weft.bench.measure.Undo;
import io.weft.bench.report.Label;
import java.nio.file.Path;

/** One subject in one workload, and how to measure it. */
record Cell(Label label, Task task) {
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
