/**
 * The pooled connection factory, for applications that open a connection for each piece of work.
 */
@NullMarked
package io.weft.jms.pool;

import org.jspecify.annotations.NullMarked;
