package io.weft.cli;

import io.weft.fallback.shm.ShmCheckup;
import io.weft.rdma.Checkup;
import io.weft.rdma.Checkup.Finding;
import io.weft.rdma.Checkup.Status;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

/** Prints the findings of a {@link ShmCheckup} and a {@link Checkup}. */
@Command(
    name = "doctor",
    description = {
      "Says whether RDMA and shared memory work here, and what to do if not.",
      "The exit status is 1 if RDMA does not."
    })
final class DoctorCommand implements Callable<Integer> {
  @Override
  public Integer call() {
    for (ShmCheckup.Result result : ShmCheckup.run()) {
      Status status = result.remedy() == null ? Status.OK : Status.WARNING;
      print(new Finding(status, result.subject(), result.detail(), result.remedy()));
    }
    List<Finding> findings = Checkup.run();
    findings.forEach(DoctorCommand::print);
    boolean works = findings.stream().noneMatch(each -> each.status() == Status.FAILED);
    System.out.println();
    System.out.println(
        works
            ? "RDMA works here."
            : "RDMA does not work here. Weft still does: weft:// takes shared memory or TCP.");
    return works ? 0 : 1;
  }

  private static void print(Finding finding) {
    String status = finding.status().name().toLowerCase(Locale.ROOT);
    System.out.printf("%-8s %s: %s%n", status, finding.subject(), finding.detail());
    if (finding.remedy() != null) {
      System.out.printf("%-8s %s%n", "", finding.remedy());
    }
  }
}
