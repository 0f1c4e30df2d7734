package io.weft.node.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.access.Credential;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import io.weft.node.access.Users;
import io.weft.node.access.UsersFile;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HttpLoginsTest {
  private static final InetSocketAddress HERE =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 1);

  private final List<Credential> checked = new ArrayList<>();
  private final AtomicLong millis = new AtomicLong();
  private Path file;
  private Users users;
  private HttpLogins logins;

  @BeforeEach
  void start(@TempDir Path folder) throws IOException {
    file = folder.resolve("users");
    setPassword("pä:ss");
    users = Users.of(Settings.DEFAULTS.with(NodeSettings.USERS, file.toString()));
    logins =
        new HttpLogins(
            users,
            (credential, password) -> {
              checked.add(credential);
              return credential.iterations() == Credential.FEWEST_ITERATIONS
                  && credential.matches(password);
            },
            millis::get);
  }

  private void setPassword(String password) throws IOException {
    String hash = Credential.of(password, Credential.FEWEST_ITERATIONS).text();
    Files.write(
        file,
        List.of(
            UsersFile.lineOf("root", List.of("admin"), hash),
            UsersFile.lineOf("robot", List.of("admin"), UsersFile.CERTIFICATE)));
  }

  private int status(String login) throws InterruptedException {
    return statusOfHeader(
        "Basic " + Base64.getEncoder().encodeToString(login.getBytes(StandardCharsets.UTF_8)));
  }

  private int statusOfHeader(String header) throws InterruptedException {
    try {
      return logins.check(header, HERE).name().equals("root") ? 200 : -1;
    } catch (HttpStatusException e) {
      return e.status;
    }
  }

  @Test
  void aGoodLoginIsHashedOnceAMinute() throws Exception {
    assertThat(List.of(status("root:pä:ss"), status("root:pä:ss"))).containsOnly(200);
    assertThat(checked).hasSize(1);

    millis.addAndGet(HttpLogins.REMEMBERED_MILLIS);

    assertThat(status("root:pä:ss")).isEqualTo(200);
    assertThat(checked).hasSize(2);
  }

  @Test
  void aRememberedLoginEndsWithItsPassword() throws Exception {
    assertThat(status("root:pä:ss")).isEqualTo(200);

    setPassword("another");
    users.refresh();
    users.refresh();

    assertThat(status("root:pä:ss")).isEqualTo(401);
  }

  @Test
  void afterAFailureNotEvenARememberedPasswordIsLookedAtUntilTimeHasPassed() throws Exception {
    assertThat(List.of(status("root:pä:ss"), status("root:guess"), status("root:pä:ss")))
        .containsExactly(200, 401, 429);

    millis.addAndGet(10_000);

    assertThat(status("root:pä:ss")).isEqualTo(200);
  }

  @ParameterizedTest
  @ValueSource(strings = {"root:", "nobody:pä:ss", "robot:certificate", ":"})
  void aWrongPasswordAndAUserWithoutOneCostTheSame(String login) throws Exception {
    assertThat(List.of(status(login), status(login))).containsExactly(401, 429);
    assertThat(checked).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "Basic", "Basic A", "Basic ====", "Basic cm9vdA==", "Bearer cm9vdDp4"})
  void aHeaderThatIsNoLoginIsAskedForOne(String header) throws Exception {
    assertThat(statusOfHeader(header)).isEqualTo(401);
    assertThat(checked).isEmpty();
  }
}
