void run_step(const char *word);

int main(int argc, char **argv)
{
    for (int index = 1; index < argc; index++)
        run_step(argv[index]);
    return 0;
}
