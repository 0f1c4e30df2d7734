package io.weft.node.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.access.Credential;
import io.weft.core.access.Right;
import io.weft.core.access.UserAccount;
import io.weft.core.access.UserLimits;
import io.weft.core.message.Address;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Settings;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UsersTest {
  private static final Credential SECRET = Credential.of("pencil", Credential.FEWEST_ITERATIONS);
  private static final String HASH = SECRET.text();
  private static final Address ORDERS = new Address(Address.Kind.QUEUE, "orders");

  @TempDir Path folder;

  private Path file() {
    return folder.resolve("users");
  }

  private Users open() throws IOException {
    return Users.of(Settings.DEFAULTS.with(NodeSettings.USERS, file().toString()));
  }

  private Users load(String... lines) throws IOException {
    Files.write(file(), List.of(lines));
    return open();
  }

  private void change(Users users, String... lines) throws IOException {
    Files.write(file(), List.of(lines));
    users.refresh();
    users.refresh();
  }

  @Test
  void theKeysAreThoseOfTheStandardsExample() {
    byte[] salt = Base64.getDecoder().decode("W22ZaJ0SNY7soEsUEjb6gQ==");
    String nonce = "rOprNGfwEbeRWgbNEkqO%hvYDpWUa2RaTCAfuxFIlj)hNlF$k0";
    String exchange =
        "n=user,r=rOprNGfwEbeRWgbNEkqO,r="
            + nonce
            + ",s=W22ZaJ0SNY7soEsUEjb6gQ==,i=4096,c=biws,r="
            + nonce;

    byte[] key = Credential.serverKey(Credential.saltedPassword("pencil", salt, 4096));

    assertThat(Credential.hmac(key, exchange.getBytes(StandardCharsets.US_ASCII)))
        .asBase64Encoded()
        .isEqualTo("6rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4=");
  }

  @Test
  void aHashIsSaltedAndFitsOnlyItsPasswordHoweverAccentsAreComposed() {
    Credential accented = Credential.of("caf\u00e9", Credential.FEWEST_ITERATIONS);

    assertThat(Credential.of("pencil", Credential.FEWEST_ITERATIONS).text()).isNotEqualTo(HASH);
    assertThat(Credential.parse(HASH).matches("pencil")).isTrue();
    assertThat(SECRET.matches("Pencil")).isFalse();
    assertThat(accented.matches("cafe\u0301")).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "orders.#     | QUEUE           | orders.eu   | true",
        "orders.#     | TOPIC           | orders.*    | true",
        "orders.*     | TOPIC           | orders.#    | false",
        "orders.*     | TOPIC           | #           | false",
        "orders.eu    | TOPIC           | orders.*    | false",
        "*.eu         | TOPIC           | #.eu        | false",
        "queue:orders | TOPIC           | orders      | false",
        "topic:orders | QUEUE           | orders      | false",
        "topic:orders | TOPIC           | orders      | true",
        "orders.#     | TEMPORARY_QUEUE | orders.eu   | false",
        "queue:#      | TEMPORARY_QUEUE | x           | false",
        "temporary:#  | TEMPORARY_TOPIC | x           | true",
        "temporary:#  | QUEUE           | temporary:# | false",
        "'#'          | TEMPORARY_QUEUE | x           | true"
      })
  void aPatternReachesOnlyWhatItCoversInFull(
      String pattern, Address.Kind kind, String name, boolean allowed) throws IOException {
    UserAccount account = load("user a r " + HASH, "role r consume " + pattern).find("a");

    assertThat(account.allows(Right.CONSUME, new Address(kind, name))).isEqualTo(allowed);
    assertThat(account.allows(Right.SEND, new Address(kind, name))).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void aFileWorksAsPeopleSaveAndTypeIt(String charset) throws IOException {
    String text =
        "\ufeff# a comment\r\n\r\n  ROLE\tr  Send , consume\u00a0\"new orders\" \r\nuser j\u00fcrg r "
            + HASH;
    Files.write(file(), text.getBytes(Charset.forName(charset)));

    UserAccount account = open().find("j\u00fcrg");

    assertThat(account.allows(Right.SEND, new Address(Address.Kind.QUEUE, "new orders"))).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "user b admin hunter2        | neither a hash",
        "b=hunter2                   | a line must be",
        "user b admim certificate    | did you mean admin",
        "user a admin certificate    | twice",
        "role r read orders          | a right is",
        "role r send orders # mine   | one pattern",
        "role r send orders,invoices | one pattern",
        "role r send temporary:x     | temporary:#",
        "role admin send orders      | built in",
        "limit b maxConnections=1    | no user",
        "limit a connections=1       | maxConnections=N",
        "limit a maxStoredBytes=lots | a size",
        "limit a maxConnections=1,maxConnections=2 | at most once"
      })
  void aMistakeIsNamedWithItsLineAndNoPassword(String line, String reason) {
    assertThatThrownBy(() -> load("user a admin " + HASH, line))
        .hasMessageContainingAll("line 2", reason)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void limitsChangeWithoutRevokingTheAccount() throws IOException {
    String user = "user a admin " + HASH;
    Users users = load("LIMIT a maxStoredBytes = 2 MiB, maxConnections=3", user);
    UserAccount account = users.find("a");
    assertThat(account.limits()).isEqualTo(new UserLimits(3, 2 << 20));

    for (long bytes : new long[] {1, 1000, 1024, 5L << 30, 1L << 50}) {
      UserLimits limits = new UserLimits(UserLimits.UNLIMITED, bytes);
      change(users, user, UsersFile.limitLineOf("a", limits));
      assertThat(account.limits()).isEqualTo(limits);
    }
    change(users, user);

    assertThat(account.limits()).isEqualTo(UserLimits.NONE);
    assertThat(account.isRevoked()).isFalse();
  }

  @Test
  void aFileWithoutUsersIsRefused() {
    assertThatThrownBy(() -> load("# nobody yet")).hasMessageContaining("weft user add");
  }

  @Test
  void anAccountGainsRightsInPlaceAndIsRevokedWhenItLosesOne() throws IOException {
    Users users = load("role r send orders", "user a r " + HASH);
    UserAccount first = users.find("a");

    change(users, "role r send,consume orders", "user a r " + HASH);
    assertThat(users.find("a")).isSameAs(first);
    assertThat(first.allows(Right.CONSUME, ORDERS)).isTrue();

    change(users, "role r consume orders", "user a r " + HASH);
    assertThat(first.isRevoked()).isTrue();
    assertThat(first.allows(Right.CONSUME, ORDERS)).isFalse();
    assertThat(users.find("a").allows(Right.CONSUME, ORDERS)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"user a admin certificate", "user b admin certificate"})
  void anotherPasswordOrRemovalRevokes(String line) throws IOException {
    Users users = load("user a admin " + HASH);
    UserAccount account = users.find("a");

    change(users, line);

    assertThat(account.isRevoked()).isTrue();
  }

  @Test
  void aFileThatIsBrokenMissingOrHalfWrittenChangesNothing() throws IOException {
    Users users = load("user a admin " + HASH);
    UserAccount account = users.find("a");

    change(users, "user a");
    Files.delete(file());
    users.refresh();
    Files.write(file(), List.of());
    users.refresh();

    assertThat(users.find("a")).isSameAs(account);
    assertThat(account.isRevoked()).isFalse();
  }
}
