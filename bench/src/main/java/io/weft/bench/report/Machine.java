package io.weft.bench.report;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a run's figures depend on, apart from the providers. */
public final class Machine {
  private Machine() {}

  /** Of the JVM's flags it gives only those that tune it, since a property may be a password. */
  public static Map<String, String> describe(Path data, List<String> jvmFlags) throws IOException {
    Map<String, String> facts = new LinkedHashMap<>();
    facts.put("processors", Integer.toString(Runtime.getRuntime().availableProcessors()));
    facts.put("processor", fromProc("cpuinfo", "model name"));
    facts.put("memory", fromProc("meminfo", "MemTotal"));
    facts.put("system", System.getProperty("os.name") + " " + System.getProperty("os.version"));
    facts.put("java", System.getProperty("java.vm.name") + " " + Runtime.version());
    facts.put(
        "jvmFlags",
        Stream.concat(
                jvmFlags.stream(),
                ManagementFactory.getRuntimeMXBean().getInputArguments().stream())
            .filter(flag -> flag.startsWith("-X"))
            .collect(Collectors.joining(" ")));
    facts.put("fileSystem", Files.getFileStore(data).type());
    return facts;
  }

  private static String fromProc(String file, String key) throws IOException {
    Path path = Path.of("/proc", file);
    List<String> lines = Files.isReadable(path) ? Files.readAllLines(path) : List.of();
    return lines.stream()
        .filter(line -> line.startsWith(key))
        .map(line -> line.substring(line.indexOf(':') + 1).strip())
        .findFirst()
        .orElse("unknown");
  }
}
