/** Factories and destinations by name: from {@code jndi.properties}, or from a container. */
@NullMarked
package io.weft.jms.jndi;

import org.jspecify.annotations.NullMarked;
