package io.weft.cli;

import io.weft.rdma.Checkup;
import io.weft.rdma.Checkup.Finding;
import io.weft.rdma.Checkup.Status;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

/** Prints the findings of a {@link Checkup}. */
@Command(
    name = "doctor",
    description = {
      "Says whether RDMA works here, and what to do if it does not.",
      "The exit status is 1 if it does not."
    })
final class DoctorCommand implements Callable<Integer> {
  @Override
  public Integer call() {
    List<Finding> findings = Checkup.run();
    for (Finding finding : findings) {
      String status = finding.status().name().toLowerCase(Locale.ROOT);
      System.out.printf("%-8s %s: %s%n", status, finding.subject(), finding.detail());
      if (finding.remedy() != null) {
        System.out.printf("%-8s %s%n", "", finding.remedy());
      }
    }
    boolean works = findings.stream().noneMatch(each -> each.status() == Status.FAILED);
    System.out.println();
    System.out.println(
        works
            ? "RDMA works here."
            : "RDMA does not work here. Weft still does: weft:// takes shared memory or TCP.");
    return works ? 0 : 1;
  }
}
