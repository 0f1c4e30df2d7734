/** What an application names: the connection factory. The packages below this one are internal. */
@NullMarked
package io.weft.jms;

import org.jspecify.annotations.NullMarked;
