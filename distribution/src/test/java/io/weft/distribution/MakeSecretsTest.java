package io.weft.distribution;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The script {@code make-secrets}. {@link GroupTest} runs replicas on what it makes. */
class MakeSecretsTest {
  @TempDir Path folder;
  private Shell shell;
  private Path script;
  private Path first;

  @BeforeEach
  void findTheScript() throws Exception {
    shell = new Shell(folder);
    script = Installation.get().share("scripts/make-secrets");
    first = Installation.get().secrets();
  }

  @Test
  void theFolderIsPrivateAndTheNodesPartLacksTheAuthoritysKeyAndThePasswords() throws Exception {
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(first)))
        .isEqualTo("rwx------");
    assertThat(first.resolve("node").toFile().list())
        .containsExactlyInAnyOrder("weft.conf", "users", "node.pem", "ca.pem");
  }

  @Test
  void aSecondRunReplacesOnlyTheCertificate() throws Exception {
    shell.succeed("cp", "-a", first, "again");

    shell.succeed(script, "again", "*.weft-pods.shop.svc", "fd00::1");

    assertThat(shell.run("diff", "-rq", first, "again").out()).hasLineCount(1).contains("node.pem");
    assertThat(shell.succeed("openssl", "x509", "-in", "again/node/node.pem", "-noout", "-text"))
        .contains("DNS:*.weft-pods.shop.svc", "IP Address:FD00:");
    shell.succeed("openssl", "verify", "-CAfile", first.resolve("ca.pem"), "again/node/node.pem");
  }

  @ParameterizedTest
  @ValueSource(strings = {"a.example:7650", "a,b", "", "a\nbasicConstraints=CA:TRUE"})
  void aWrongHostIsRefusedBeforeAnythingIsMade(String host) throws Exception {
    Shell.Outcome outcome = shell.run(script, "new", host);

    assertThat(outcome.status()).isEqualTo(2);
    assertThat(outcome.err()).hasLineCount(1).contains("not a host name");
    assertThat(folder.resolve("new")).doesNotExist();
  }

  @Test
  void aFolderWithOtherFilesIsLeftAlone() throws Exception {
    Path key =
        Files.writeString(Files.createDirectory(folder.resolve("mine")).resolve("ca.key"), "k");

    assertThat(shell.run(script, "mine", "a.example").err()).contains("not empty");
    assertThat(key).hasContent("k");
  }
}
