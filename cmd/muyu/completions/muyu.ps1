Register-ArgumentCompleter -Native -CommandName muyu, muyu.exe -ScriptBlock {
    param($typed, $command, $cursor)
    $words = @($command.CommandElements | Select-Object -Skip 1 |
        Where-Object { $_.Extent.EndOffset -lt $cursor } | ForEach-Object { $_.Extent.Text })
    muyu __complete @words ":$typed" | ForEach-Object {
        $word, $help = $_ -split "`t"
        [Management.Automation.CompletionResult]::new($word, $word, 'ParameterValue', "$word  $help")
    }
}
