package io.weft.rdma;

import io.weft.rdma.verbs.Libraries;
import io.weft.rdma.verbs.PinBudget;
import java.io.IOException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds out whether RDMA works on this host, for {@code weft doctor}. */
public final class Checkup {
  /** The budget under a locked-memory limit of 32 MiB, from which rings have their full size. */
  private static final long AMPLE_BUDGET = 30 << 20;

  /** The result of a check. A warning means that RDMA works, but not as well as it could. */
  public enum Status {
    OK,
    WARNING,
    FAILED
  }

  /** The result of one check. Any finding that is not OK has a remedy. */
  public record Finding(Status status, String subject, String detail, @Nullable String remedy) {
    public static Finding ok(String subject, String detail) {
      return new Finding(Status.OK, subject, detail, null);
    }

    public static Finding warning(String subject, String detail, String remedy) {
      return new Finding(Status.WARNING, subject, detail, remedy);
    }

    public static Finding failed(String subject, String detail, String remedy) {
      return new Finding(Status.FAILED, subject, detail, remedy);
    }
  }

  private Checkup() {}

  /**
   * Looks at the host and then, at each RDMA address, connects to itself, sends and reads at the
   * sizes of real traffic, and multicasts a notice. It never throws, and takes up to some seconds
   * for each test that fails.
   */
  public static List<Finding> run() {
    return run(RdmaHost.THIS);
  }

  static List<Finding> run(RdmaHost host) {
    List<Finding> findings = inspect(host);
    if (findings.stream().noneMatch(each -> each.status() == Status.FAILED)) {
      testAddresses(host, findings);
    }
    return List.copyOf(findings);
  }

  /** The first part of {@link #run}, which looks at the host and sends nothing. */
  public static List<Finding> inspect() {
    return List.copyOf(inspect(RdmaHost.THIS));
  }

  private static List<Finding> inspect(RdmaHost host) {
    List<Finding> findings = new ArrayList<>();
    if (host.isSupported()) {
      findings.add(libraries());
      if (!host.devices().isEmpty()) {
        findings.add(Finding.ok("devices", String.join(", ", host.devices())));
      }
      host.ports().forEach(port -> findings.add(describe(port)));
      findings.add(lockedMemory());
    }
    host.obstacle().ifPresent(findings::add);
    return findings;
  }

  private static Finding libraries() {
    try {
      Libraries.load();
      return Finding.ok("libraries", "libibverbs.so.1 and librdmacm.so.1 are loaded");
    } catch (Libraries.Unavailable e) {
      return Finding.failed("libraries", e.problem(), e.remedy());
    }
  }

  private static Finding describe(RdmaHost.Port port) {
    String subject = "port " + port.name();
    return port.isActive()
        ? Finding.ok(subject, "active, " + port.linkLayer() + ", " + port.rate())
        : Finding.warning(
            subject,
            "Its state is " + port.state() + ".",
            "Bring it up if it is meant to be used.");
  }

  private static Finding lockedMemory() {
    PinBudget budget = PinBudget.PROCESS;
    return budget.size() >= AMPLE_BUDGET
        ? Finding.ok("locked memory", budget.origin())
        : Finding.warning(
            "locked memory",
            "Topics' rings have their full size only from 32 MiB, and %s."
                .formatted(budget.origin()),
            budget.remedy());
  }

  private static void testAddresses(RdmaHost host, List<Finding> findings) {
    List<InetAddress> addresses;
    try {
      addresses = host.addresses();
    } catch (IOException e) {
      addresses = List.of();
    }
    if (addresses.isEmpty()) {
      findings.add(RdmaHost.NO_ADDRESS);
      return;
    }
    findings.add(
        Finding.ok(
            "addresses",
            addresses.stream().map(InetAddress::getHostAddress).collect(Collectors.joining(", "))));
    addresses.forEach(address -> findings.addAll(SelfTest.run(address)));
  }
}
