package io.weft.jms.message;

import io.weft.jms.destination.TemporaryOwner;
import org.jspecify.annotations.Nullable;

/**
 * What the messages of one connection share.
 *
 * @param classes what an ObjectMessage may deserialize
 * @param owner is given to the temporary destinations in the headers of received messages
 */
public record MessageContext(ClassFilter classes, @Nullable TemporaryOwner owner) {}
