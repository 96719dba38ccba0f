/* A helper in a header, written the old way. */
static clamp(value, top)
char top;
{
  return value > top ? top : value;
}
