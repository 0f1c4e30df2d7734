package io.weft.distribution;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The unpacked archive, and the secrets that its script has made for {@link #HOSTS}. Tests share
 * one, since hashing its passwords takes seconds.
 */
record Installation(Path home, Path secrets) {
  /** Addresses on loopback that no outgoing connection takes its port from. */
  static final List<String> HOSTS = List.of("127.0.76.1", "127.0.76.2", "127.0.76.3");

  private static Installation shared;

  static synchronized Installation get() throws IOException, InterruptedException {
    if (shared == null) {
      Path folder = Files.createTempDirectory(Build.output("distribution", ""), "installed ");
      Installation made = new Installation(Build.unpack("tar.gz", folder), folder.resolve("keys"));
      new Shell(folder)
          .succeed(
              "env",
              "WEFT_JAVA_OPTS=",
              made.share("scripts/make-secrets"),
              "keys",
              HOSTS.get(0),
              HOSTS.get(1),
              HOSTS.get(2));
      shared = made;
    }
    return shared;
  }

  Path weft() {
    return home.resolve("bin/weft");
  }

  Path share(String file) {
    return home.resolve("share").resolve(file);
  }

  Path config() {
    return secrets.resolve("node/weft.conf");
  }

  String password(String user) throws IOException {
    return Files.readString(secrets.resolve(user + ".password")).strip();
  }

  /** The flag that leaves a JVM only the modules that the container image has. */
  String modulesOfTheImage() throws IOException {
    Matcher modules =
        Pattern.compile("--add-modules (\\S+)")
            .matcher(Files.readString(share("container/Containerfile")));
    assertThat(modules.find()).isTrue();
    return "--limit-modules=" + modules.group(1);
  }
}
