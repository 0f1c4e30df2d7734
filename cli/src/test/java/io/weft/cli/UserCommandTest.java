package io.weft.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.access.Credential;
import io.weft.core.access.Right;
import io.weft.core.access.UserAccount;
import io.weft.node.access.UsersFile;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UserCommandTest {
  @TempDir Path folder;

  private record Result(int status, String output) {}

  private Path file() {
    return folder.resolve("users");
  }

  private Result user(String input, String... arguments) throws Exception {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    // This locale has digits of its own, which must not reach the file.
    command.addAll(List.of("-Duser.language=ar", "-Duser.country=EG"));
    command.addAll(
        List.of("-cp", System.getProperty("java.class.path"), Main.class.getName(), "user"));
    command.addAll(List.of(arguments));
    command.addAll(List.of("--users", file().toString()));
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    try (OutputStream in = process.getOutputStream()) {
      in.write(input.getBytes(StandardCharsets.UTF_8));
    }
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    return new Result(process.waitFor(), output);
  }

  @Test
  void itWritesASlowHashToAPrivateFile() throws Exception {
    assertThat(user("two words \r\n", "add", "ann").status).isZero();

    UserAccount ann = UsersFile.parse(file(), Files.readAllLines(file())).get("ann");
    assertThat(Files.readString(file())).doesNotContain("two words");
    assertThat(ann.credential().iterations()).isEqualTo(Credential.ITERATIONS);
    assertThat(ann.credential().matches("two words ")).isTrue();
    assertThat(ann.hasEverywhere(Right.SEND)).isTrue();
    assertThat(ann.hasAnywhere(Right.MANAGE)).isFalse();
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file())))
        .isEqualTo("rw-------");
  }

  @Test
  void limitsAreSetOneByOneAndGoWithTheirUser() throws Exception {
    String ann = "user ann admin certificate";
    Files.write(file(), List.of(ann, "limit ann maxConnections=5,maxStoredBytes=1k"));

    assertThat(user("", "limit", "ann", "--max-stored-bytes", "lots").output)
        .contains("a size")
        .doesNotContain("Exception");
    assertThat(user("", "limit", "ann", "--max-connections", "none").status).isZero();
    assertThat(user("", "list").output).isEqualToIgnoringNewLines("ann admin maxStoredBytes=1KiB");
    assertThat(user("", "remove", "ann").status).isZero();

    assertThat(file()).isEmptyFile();
  }

  @Test
  void itKeepsWhatElseIsInTheFileAndRefusesWhatWouldBreakIt() throws Exception {
    List<String> kept = List.of("# ours", "role r send orders", "user ann r certificate");
    Files.write(file(), Stream.concat(kept.stream(), Stream.of("user bob r certificate")).toList());

    assertThat(user("", "add", "ann", "--certificate").status).isZero();
    assertThat(user("", "remove", "bob").status).isZero();
    assertThat(user("", "list").output).isEqualToIgnoringNewLines("ann r");
    assertThat(user("", "add", "cy", "--roles", "nobody").output).contains("no role");
    assertThat(user("", "add", "cy").output).contains("password");
    assertThat(user("", "remove", "cy").status).isEqualTo(1);

    assertThat(Files.readAllLines(file())).isEqualTo(kept);
  }
}
