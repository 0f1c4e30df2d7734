package io.weft.core.hello;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.access.Credential;
import java.io.IOException;
import java.util.Base64;
import org.junit.jupiter.api.Test;

class ScramTest {
  private static final Base64.Decoder BASE64 = Base64.getDecoder();
  private static final byte[] SALT = BASE64.decode("W22ZaJ0SNY7soEsUEjb6gQ==");

  @Test
  void theExchangeOfRfc7677GivesItsProofAndSignature() throws IOException {
    Scram scram =
        new Scram(
            "user",
            "rOprNGfwEbeRWgbNEkqO",
            "%hvYDpWUa2RaTCAfuxFIlj)hNlF$k0",
            new HandshakeMessage.Challenge(4096, SALT, new byte[0]),
            new byte[0]);
    byte[] salted = SaltedPasswords.of("pencil", SALT, 4096);

    assertThat(scram.proof(salted))
        .asBase64Encoded()
        .isEqualTo("dHzbZapWIk4jUhN+Ute9ytag9zjfMHgsqmmiz7AndVQ=");
    assertThat(scram.signature(Credential.serverKey(salted)))
        .asBase64Encoded()
        .isEqualTo("6rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4=");
  }

  @Test
  void aPasswordIsHashedOnceUntilManyOthersHaveBeen() throws IOException {
    byte[] first = SaltedPasswords.of("kept", SALT, 1);

    assertThat(SaltedPasswords.of("kept", SALT, 1)).isSameAs(first);
    assertThat(SaltedPasswords.of("kept", SALT, 2)).isNotEqualTo(first);
    assertThat(SaltedPasswords.of("kept", new byte[16], 1)).isNotEqualTo(first);
    for (int i = 0; i < SaltedPasswords.CAPACITY; i++) {
      assertThat(SaltedPasswords.of("other " + i, SALT, 1)).isNotEqualTo(first);
    }
    assertThat(SaltedPasswords.of("kept", SALT, 1)).isEqualTo(first).isNotSameAs(first);
  }
}
