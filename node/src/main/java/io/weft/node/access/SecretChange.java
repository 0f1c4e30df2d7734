package io.weft.node.access;

import io.weft.core.access.Credential;
import io.weft.core.hello.Scram;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What the replicas' port accepts besides its secret, while that is changed one replica at a time.
 *
 * @param alternate the hash of a second secret, with the salt and iterations of the first, so that
 *     one challenge suits both
 * @param optionalUntil until when a caller without a secret is admitted
 */
public record SecretChange(@Nullable Credential alternate, Instant optionalUntil) {
  static final SecretChange NONE = new SecretChange(null, Instant.MIN);

  /** The hash against which to check a proof. */
  public Credential choose(Credential usual, Scram scram, byte[] proof) {
    return alternate != null && scram.isProof(proof, alternate) ? alternate : usual;
  }

  public boolean isSecretOptional() {
    return Instant.now().isBefore(optionalUntil);
  }
}
